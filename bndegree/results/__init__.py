"""Result classes, with their text and JSON forms."""
