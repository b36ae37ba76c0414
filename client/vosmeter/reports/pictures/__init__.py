"""What the HTML report and `render` share: the scored masks, the video, the colours, the frames to show."""
