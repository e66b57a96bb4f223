# Replace this file in your overlay. It may be one line, that starts a program of your image.
echo "I do not know."
