"""What policies return: plain data and formulas, which know no world and no engine."""
