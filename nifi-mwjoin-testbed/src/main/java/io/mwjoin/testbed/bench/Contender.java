package io.mwjoin.testbed.bench;

import io.mwjoin.testbed.nifi.FlowProcessor;
import io.mwjoin.testbed.nifi.FolderFlow;
import io.mwjoin.testbed.workload.PaperTable;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The flows that are compared. Each puts its output in the folder {@code success}. */
enum Contender {
    MWJOIN("MultiWaySemiStreamJoin, defaults, 1 task") {
        @Override
        void build(FolderFlow flow, List<PaperTable> tables) {
            flow.join(tables.stream().collect(Collectors.toMap(PaperTable::name, table -> "/" + table.keyField())));
        }
    },

    TUNED_CHAIN("LookupRecord chain, 100,000 rows cached, 4 tasks each") {
        @Override
        void build(FolderFlow flow, List<PaperTable> tables) {
            FlowProcessor previous = flow.source;
            for (PaperTable table : tables) {
                String service = flow.group.service(
                        "org.apache.nifi.lookup.db.DatabaseRecordLookupService",
                        Map.of(
                                "dbrecord-lookup-dbcp-service",
                                flow.pool,
                                "dbrecord-lookup-table-name",
                                table.name(),
                                "dbrecord-lookup-key-column",
                                "id",
                                "dbrecord-lookup-cache-size",
                                "100000"));
                FlowProcessor lookup = flow.group
                        .processor(
                                FolderFlow.STANDARD + "LookupRecord",
                                Map.of(
                                        "record-reader",
                                        flow.reader,
                                        "record-writer",
                                        flow.writer,
                                        "lookup-service",
                                        service,
                                        "result-record-path",
                                        "/" + table.name(),
                                        "key",
                                        "/" + table.keyField()))
                        .tasks(4);
                flow.group.connect(previous, "success", lookup);
                flow.sink(lookup, "failure", "failure");
                previous = lookup;
            }
            flow.sink(previous, "success", "success");
        }
    };

    final String label;

    Contender(String label) {
        this.label = label;
    }

    abstract void build(FolderFlow flow, List<PaperTable> tables);
}
