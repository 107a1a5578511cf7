"""The engines that simulate. Each keeps the exact law of its rule's agent."""
