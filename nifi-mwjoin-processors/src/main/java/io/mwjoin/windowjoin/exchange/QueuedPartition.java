package io.mwjoin.windowjoin.exchange;

import io.mwjoin.windowjoin.config.WindowJoinRoutes;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.nifi.flowfile.FlowFile;

/** One partition's FlowFiles on this node. There can be copies of any of them, older ones too. */
public record QueuedPartition(int number, List<FlowFile> heads, List<FlowFile> parts, List<Piece> pieces) {
    private static long generationOf(FlowFile flowFile) {
        return ExchangeAttributes.number(flowFile, ExchangeAttributes.GENERATION);
    }

    /** The newest head. There has to be one. */
    FlowFile head() {
        return Collections.max(heads, Comparator.comparingLong(QueuedPartition::generationOf));
    }

    /** The newest head's generation, or -1 without a head. */
    long generation() {
        return heads.isEmpty() ? -1 : generationOf(head());
    }

    /** Whether a head is here, with every part that it lists. */
    boolean isComplete() {
        return !heads.isEmpty()
                && listedParts().stream()
                                .map(part -> part.getAttribute(WindowJoinRoutes.NUMBER))
                                .distinct()
                                .count()
                        == ExchangeAttributes.list(head(), WindowJoinRoutes.PARTS)
                                .size();
    }

    public List<FlowFile> listedParts() {
        return parts.stream().filter(listedBy(head())).toList();
    }

    private static Predicate<FlowFile> listedBy(FlowFile head) {
        Set<String> numbers = Set.copyOf(ExchangeAttributes.list(head, WindowJoinRoutes.PARTS));
        return part -> Objects.equals(part.getAttribute(WindowJoinRoutes.LOG), head.getAttribute(WindowJoinRoutes.LOG))
                && numbers.contains(String.valueOf(part.getAttribute(WindowJoinRoutes.NUMBER)));
    }

    /** The heads and parts that the newest head has left behind. */
    List<FlowFile> outdated() {
        FlowFile head = head();
        return Stream.concat(
                        heads.stream().filter(other -> other.getId() != head.getId()),
                        parts.stream()
                                .filter(listedBy(head).negate())
                                .filter(part -> generationOf(part) <= generationOf(head)))
                .toList();
    }
}
