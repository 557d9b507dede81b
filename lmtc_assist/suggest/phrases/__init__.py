"""Learn which words mean which concept, from marks, rejections and plain labels."""
