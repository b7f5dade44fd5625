"""The dataset card's template."""
