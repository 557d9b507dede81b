"""What the app does to projects outside any page view, on threads and in processes."""
