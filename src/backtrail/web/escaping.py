"""Escaping text for a page."""

from markupsafe import Markup, escape

from backtrail.render.terminal import harmless


def visible(text: str) -> str:
    """Text with its line breaks, and with every other control spelled out."""
    return text if text.isprintable() else "\n".join(map(harmless, text.split("\n")))


def as_text(text: str) -> Markup:
    return escape(visible(text))
