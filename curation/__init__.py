"""Raw footage to clean, tagged, captioned clips."""
