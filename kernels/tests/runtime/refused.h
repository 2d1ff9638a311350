// The driver refuses this when the run-time constant is negative.
int first(int value) {
    int row[ROW_LENGTH];
    row[0] = value;
    return row[0];
}
