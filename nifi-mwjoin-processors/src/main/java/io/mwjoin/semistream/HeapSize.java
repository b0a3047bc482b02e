package io.mwjoin.semistream;

import java.nio.ByteBuffer;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** Estimates the heap that a plain value retains, on a 64-bit JVM with compressed references. */
public final class HeapSize {
    private HeapSize() {}

    public static long of(@Nullable Object value) {
        return switch (value) {
            case null -> 0;
            case Long number -> 24;
            case Integer number -> 16;
            case String text -> 44 + (isLatin1(text) ? 1L : 2L) * text.length();
            case Double number -> 24;
            case Float number -> 16;
            case Boolean flag -> 0;
            // Boxed bytes are interned.
            case Byte number -> 0;
            case byte[] bytes -> 20L + bytes.length;
            case ByteBuffer bytes -> 76L + bytes.capacity();
            case Collection<?> parts -> 40 + sumOf(parts);
            default -> 64;
        };
    }

    private static long sumOf(Collection<?> parts) {
        long bytes = 0;
        for (Object part : parts) {
            bytes += 4 + of(part);
        }
        return bytes;
    }

    private static boolean isLatin1(String text) {
        for (int index = 0; index < text.length(); index++) {
            if (text.charAt(index) > 0xFF) {
                return false;
            }
        }
        return true;
    }
}
