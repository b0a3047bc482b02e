package io.mwjoin.testbed.bench;

import io.mwjoin.testbed.nifi.Bundle;
import io.mwjoin.testbed.nifi.FlowProcessor;
import io.mwjoin.testbed.workload.Encoding;
import io.mwjoin.testbed.workload.OrdersAndPayments;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A way to run the window join in NiFi. */
enum WindowVariant {
    DIRECT,
    RECORDS,
    /** The other build, with a Record Reader and Writer. */
    BASELINE;

    static List<WindowVariant> all(boolean withBaseline) {
        return withBaseline ? List.of(values()) : List.of(DIRECT, RECORDS);
    }

    String label() {
        return this == RECORDS ? name() : name().toLowerCase(Locale.ROOT);
    }

    /** Adds the join of {@link OrdersAndPayments}, with its loop and these further properties. */
    FlowProcessor appendTo(MeasuredFlow flow, Encoding encoding, Map<String, String> properties) {
        Map<String, String> all = new HashMap<>(OrdersAndPayments.PROPERTIES);
        all.putAll(
                this == DIRECT
                        ? Map.of("Content Format", encoding.name())
                        : Map.of("Record Reader", flow.reader, "Record Writer", flow.writer));
        all.putAll(properties);
        FlowProcessor join = flow.append(
                flow.group.processor(this == BASELINE ? Bundle.BASELINE : Bundle.CURRENT, OrdersAndPayments.JOIN, all),
                "unmatched",
                "late",
                "shed",
                "failure");
        flow.keepInputInOrder();
        flow.connect(join, "window", join);
        return join;
    }
}
