package org.example;

public class Memory implements java.io.Serializable {
    public final int value;

    public Memory(int value) {
        this.value = value;
    }
}
