package io.mwjoin.window;

public enum Side {
    LEFT,
    RIGHT;

    public Side other() {
        return this == LEFT ? RIGHT : LEFT;
    }

    public String label() {
        return this == LEFT ? "left" : "right";
    }
}
