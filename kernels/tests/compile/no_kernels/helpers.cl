float twice(float value) { return 2.0f * value; }
