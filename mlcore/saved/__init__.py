"""A model version as files: its folder, its zip, and the check of one from elsewhere."""
