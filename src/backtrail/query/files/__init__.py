"""The history of a whole file, folder, URL or paper."""
