"""Made-up videos, fake models and stand-in servers."""
