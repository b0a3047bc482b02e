package io.mwjoin.format;

import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.function.LongConsumer;
import org.apache.commons.io.input.ProxyInputStream;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;
import org.jspecify.annotations.Nullable;

/** A FlowFile's bytes, which may be read more than once. One stream is open at a time. */
public final class ContentSource implements Closeable {
    private static final int HEAD_BYTES = 2048;

    private final ProcessSession session;
    private final FlowFile flowFile;
    private final Map<String, String> attributes;
    private @Nullable InputStream stream;
    private byte @Nullable [] head;

    private final LongConsumer chunkSize;
    private long chunkBytes;
    private boolean metered = true;

    /** For a reader that needs no permit for large records. */
    public ContentSource(ProcessSession session, FlowFile flowFile, Map<String, String> attributes) {
        this(session, flowFile, attributes, any -> {});
    }

    /**
     * @param attributes those that a Record Writer is given
     * @param chunkSize is told how many bytes the reader has taken for its present chunk, or for its search of a header. It may make the reader wait
     */
    public ContentSource(
            ProcessSession session, FlowFile flowFile, Map<String, String> attributes, LongConsumer chunkSize) {
        this.chunkSize = chunkSize;
        this.session = session;
        this.flowFile = flowFile;
        this.attributes = attributes;
    }

    public FlowFile flowFile() {
        return flowFile;
    }

    public Map<String, String> attributes() {
        return attributes;
    }

    /** The first bytes, which show what kind of file it is. */
    public byte[] head() throws IOException {
        if (head == null) {
            head = read().readNBytes(HEAD_BYTES);
        }
        return head;
    }

    /** Closes the previous stream, and starts at the first byte. */
    public InputStream read() throws IOException {
        close();
        stream = head != null && head.length < HEAD_BYTES
                ? new ByteArrayInputStream(head)
                : new MeteredStream(session.read(flowFile));
        chunkBytes = 0;
        return stream;
    }

    /** Leaves out what is read before the first chunk, for a reader that passes over the whole file to infer its schema. */
    public ContentSource unmeteredAtFirst() {
        metered = false;
        return this;
    }

    /** Notes that the reader holds nothing of what it has read so far. */
    public void startChunk() {
        metered = true;
        chunkBytes = 0;
    }

    /** Counts bytes that the reader takes, or gets by decompressing. */
    public void meter(long bytes) {
        if (metered) {
            chunkBytes += bytes;
            chunkSize.accept(chunkBytes);
        }
    }

    private final class MeteredStream extends ProxyInputStream {
        MeteredStream(InputStream content) {
            super(content);
        }

        @Override
        protected void afterRead(int count) {
            meter(Math.max(0, count));
        }
    }

    @Override
    public void close() throws IOException {
        InputStream open = stream;
        try (open) {
            stream = null;
        }
    }
}
