"""From timing sheets to stages, and from fitted stages to what a coach is told."""
