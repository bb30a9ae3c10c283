"""Containers, record families, patches and shell commands: what logs mean, whoever wrote them."""
