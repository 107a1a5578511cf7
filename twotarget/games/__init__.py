"""Finite partial monitoring, after chapter 37 of Lattimore and Szepesvári. No I/O."""
