"""The only writer: finds logs, reads them, builds turns, masks them and stores them."""
