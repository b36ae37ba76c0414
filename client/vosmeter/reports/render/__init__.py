"""Figures and clips of the ground truth and of methods' masks. Pillow and OpenCV load on first use."""
