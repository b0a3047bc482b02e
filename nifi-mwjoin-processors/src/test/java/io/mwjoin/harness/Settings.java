package io.mwjoin.harness;

import java.util.List;
import java.util.stream.Stream;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.reporting.InitializationException;
import org.apache.nifi.util.MockProcessContext;
import org.apache.nifi.util.TestRunner;
import org.slf4j.helpers.MessageFormatter;

/** What the runners of both processors do with nifi-mock. */
public final class Settings {
    private Settings() {}

    /** One "name = value" on each line. An indented path is a further line of the value above it. */
    public static void set(TestRunner runner, String properties) {
        Stream.of(properties.split("\n(?! +/)")).filter(line -> !line.isBlank()).forEach(line -> {
            String[] parts = line.split("=", 2);
            runner.setProperty(parts[0].strip(), parts[1].strip());
        });
    }

    /** Settings come in pairs: a property's name or display name, and its value. */
    public static void addService(TestRunner runner, String property, ControllerService service, String... settings) {
        String id = "service-" + System.identityHashCode(service);
        try {
            runner.addControllerService(id, service);
        } catch (InitializationException e) {
            throw new IllegalStateException(e);
        }
        for (int index = 0; index < settings.length; index += 2) {
            String name = settings[index];
            PropertyDescriptor descriptor = service.getPropertyDescriptors().stream()
                    .filter(each -> each.getDisplayName().equals(name))
                    .findFirst()
                    .orElseGet(() -> service.getPropertyDescriptor(name));
            runner.setProperty(service, descriptor, settings[index + 1]);
        }
        runner.enableControllerService(service);
        runner.setProperty(property, id);
    }

    public static List<String> bulletins(TestRunner runner) {
        return Stream.concat(
                        runner.getLogger().getErrorMessages().stream(), runner.getLogger().getWarnMessages().stream())
                .map(message -> MessageFormatter.arrayFormat(message.getMsg(), message.getArgs())
                        .getMessage())
                .toList();
    }

    public static List<String> problems(TestRunner runner) {
        return ((MockProcessContext) runner.getProcessContext())
                .validate().stream()
                        .filter(result -> !result.isValid())
                        .map(Object::toString)
                        .toList();
    }
}
