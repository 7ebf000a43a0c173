"""The three editors, driven by real input in one browser and timed by one clock."""
