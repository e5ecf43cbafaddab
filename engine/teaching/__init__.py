"""What is built for teachers: the lessons, the workshop, grading, and the static site."""
