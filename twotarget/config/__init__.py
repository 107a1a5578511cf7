"""From text to typed values, each of which knows the line that it came from."""
