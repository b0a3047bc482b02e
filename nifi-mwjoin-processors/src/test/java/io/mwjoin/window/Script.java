package io.mwjoin.window;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;

/** A seeded stream of both sides, and what a join by brute force makes of it. Each outcome is a line of text. */
public record Script(
        boolean counted, int leftSpan, int rightSpan, int lateness, Integer tolerance, List<Event> events) {
    public record Event(int id, Side side, long time, Long key) {}

    /** Times and keys are dense, so that duplicates and window edges are common. */
    public static Script random(long seed, int size, boolean counted, boolean tolerant, int disorder) {
        Random random = new Random(seed);
        int keys = 1 + random.nextInt(40);
        List<Event> events = new ArrayList<>();
        long time = 100;
        double leftShare = 0.5;
        for (int id = 0; id < size; id++) {
            leftShare = id % 150 == 149 ? random.nextInt(11) / 10.0 : leftShare;
            time += random.nextInt(3);
            events.add(new Event(
                    id,
                    random.nextDouble() < leftShare ? Side.LEFT : Side.RIGHT,
                    time - random.nextInt(disorder + 1),
                    random.nextInt(30) == 0 ? null : (Long) (long) random.nextInt(keys)));
        }
        return new Script(
                counted,
                random.nextInt(4) * random.nextInt(60),
                random.nextInt(4) * random.nextInt(60),
                random.nextInt(disorder + 1),
                tolerant ? (Integer) random.nextInt(3) : null,
                events);
    }

    /** For a join that gets the events one at a time, in this order, and whose time windows are drained at the end. */
    public List<String> expected() {
        List<String> outcomes = new ArrayList<>();
        List<Event> admitted = new ArrayList<>();
        long[] newest = {Integer.MIN_VALUE, Integer.MIN_VALUE};
        for (Event event : events) {
            newest[event.side.ordinal()] = Math.max(newest[event.side.ordinal()], event.time);
            if (!counted && event.time < Math.min(newest[0], newest[1]) - lateness) {
                outcomes.add("late " + event.id);
            } else {
                admitted.add(event);
            }
        }
        Set<Event> matched = new HashSet<>();
        for (Event left : admitted) {
            for (Event right : admitted) {
                if (left.side == Side.LEFT && right.side == Side.RIGHT && meet(left, right)) {
                    outcomes.add("pair " + left.id + " " + right.id);
                    matched.addAll(List.of(left, right));
                }
            }
        }
        admitted.stream()
                .filter(event -> !matched.contains(event) && !(counted && isStillHeld(event, events.size())))
                .forEach(event -> outcomes.add("alone " + event.id));
        return outcomes.stream().sorted().toList();
    }

    private boolean meet(Event left, Event right) {
        if (left.key == null
                || right.key == null
                || Math.abs(left.key - right.key) > (tolerance == null ? 0 : tolerance)) {
            return false;
        }
        if (counted) {
            return left.id < right.id ? isStillHeld(left, right.id) : isStillHeld(right, left.id);
        }
        return -rightSpan <= right.time - left.time && right.time - left.time <= leftSpan;
    }

    private boolean isStillHeld(Event event, int until) {
        return events.subList(event.id, until).stream()
                        .filter(each -> each.side == event.side)
                        .count()
                <= (event.side == Side.LEFT ? leftSpan : rightSpan);
    }
}
