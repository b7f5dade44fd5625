from ._review import ReviewCounts, ReviewResult, review

__all__ = ["ReviewCounts", "ReviewResult", "review"]
