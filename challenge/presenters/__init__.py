"""What pages, the admin and the API share, so that none of them imports another."""
