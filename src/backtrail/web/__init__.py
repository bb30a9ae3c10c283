"""The viewer: pages made on the server, for a browser on this machine."""
