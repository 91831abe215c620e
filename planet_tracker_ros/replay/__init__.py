"""Tracking recordings: bags, videos and folders of images."""
