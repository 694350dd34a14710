MultiArrayLayout layout
byte[] data
