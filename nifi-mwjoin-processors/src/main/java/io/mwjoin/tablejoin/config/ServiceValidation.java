package io.mwjoin.tablejoin.config;

import io.mwjoin.tablejoin.definition.BadJoinException;
import io.mwjoin.tablejoin.definition.JoinDefinition;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.lookup.LookupService;

/** Refuses a lookup service whose settings would give wrong rows. Services are behind proxies, so they are told apart by their properties. */
final class ServiceValidation {
    private static final String REST_STRATEGY = "Response Handling Strategy";
    private static final Pattern USUAL_KEY = Pattern.compile("\\$\\{[\\s'\"]*key\\b");

    private ServiceValidation() {}

    static void validate(ValidationContext context, JoinDefinition join) {
        LookupService<?> service =
                TableJoinConfiguration.own(context, join, JoinSuffix.SERVICE).asControllerService(LookupService.class);
        if (service == null) {
            return;
        }
        ValidationContext its = context.getControllerServiceValidationContext(service);
        Map<String, String> settings = new HashMap<>();
        service.getPropertyDescriptors()
                .forEach(property -> settings.put(
                        property.getDisplayName(),
                        String.valueOf(its.getProperty(property).getValue())));
        boolean isRest = settings.containsKey(REST_STRATEGY);
        String url = settings.getOrDefault("URL", "");
        boolean namesKey = isRest
                ? USUAL_KEY.matcher(url).find()
                : !context.getControllerServiceLookup().isControllerServiceEnabled(service)
                        || !service.getRequiredKeys().isEmpty();
        if (join.request().keyColumns().isEmpty() && !namesKey) {
            throw new BadJoinException(
                    join.name(),
                    "its service does not say what its key is called. Replace the property '%s' with %1$s.on.KEY, where KEY is the name in the service's URL, or the field that it searches."
                            .formatted(join.name()));
        }
        // By default RestLookupService gives an error's body as if it were the row, and an empty one as a miss.
        if ("RETURNED".equals(settings.get(REST_STRATEGY))) {
            throw new BadJoinException(
                    join.name(),
                    "its service does not tell an error of the server from a row or a miss. Set the service's "
                            + REST_STRATEGY + " to Evaluated.");
        }
        if (isRest) {
            requireEncodedKeys(join, url);
        }
        requireCacheThatReportsOutages(join, service, its);
    }

    /** With {@code toString}, a user whose key is a whole URL can say so. */
    private static void requireEncodedKeys(JoinDefinition join, String url) {
        for (String key : join.request().keyColumns().isEmpty()
                ? List.of("key")
                : join.request().keyColumns()) {
            if (Pattern.compile("\\$\\{[\\s'\"]*" + Pattern.quote(key) + "[\\s'\"]*(}|:(?![^}]*(urlEncode|toString)))")
                    .matcher(url)
                    .find()) {
                throw new BadJoinException(
                        join.name(),
                        "its service puts the key into the URL as it is, so a key such as A#2 would get the row of A. In the service's URL, write ${%s:urlEncode():replace('+', '%%20')}. For a key that is encoded already, write ${%1$s:toString()}."
                                .formatted(key));
            }
        }
    }

    /** DistributedMapCacheLookupService turns an IOException into a miss. Redis's clients throw another kind, which it lets through. */
    private static void requireCacheThatReportsOutages(
            JoinDefinition join, ControllerService service, ValidationContext its) {
        ControllerService client = propertyFor("DistributedMapCacheClient", service)
                .map(property -> its.getProperty(property).asControllerService())
                .orElse(null);
        if (client != null && propertyFor("RedisConnectionPool", client).isEmpty()) {
            throw new BadJoinException(
                    join.name(),
                    "its service answers that a key has no row while its cache is down. Give it one of the clients for Redis, or read that cache with FetchDistributedMapCache.");
        }
    }

    private static Optional<PropertyDescriptor> propertyFor(String api, ControllerService service) {
        return service.getPropertyDescriptors().stream()
                .filter(property -> property.getControllerServiceDefinition() != null
                        && property.getControllerServiceDefinition()
                                .getSimpleName()
                                .equals(api))
                .findFirst();
    }
}
