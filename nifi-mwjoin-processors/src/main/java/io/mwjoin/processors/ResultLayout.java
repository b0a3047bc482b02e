package io.mwjoin.processors;

import io.mwjoin.record.WriterTraits;

enum ResultLayout {
    AUTOMATIC,
    NESTED,
    FLAT;

    boolean isFlatFor(WriterTraits writer) {
        return this == FLAT || (this == AUTOMATIC && writer.isCsv());
    }
}
