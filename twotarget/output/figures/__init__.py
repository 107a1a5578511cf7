"""Figures, drawn from saved results without pyplot, so that no display or backend matters."""
