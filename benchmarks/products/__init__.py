"""Installing, starting and filling each product: one module for each."""
