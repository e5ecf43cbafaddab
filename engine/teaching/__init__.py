"""What is built for teachers: the lessons, the workshop, grading, the pages' layouts, and the static site."""
