"""What every stage shares: records, folders, recipes, the cache, the executor, media and models."""
