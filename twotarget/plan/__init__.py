"""From values to cells. Everything that can be refused is refused here, before any work."""
