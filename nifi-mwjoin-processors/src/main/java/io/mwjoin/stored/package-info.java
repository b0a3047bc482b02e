/**
 * Records in forms that read back exactly, whichever reader made them, for FlowFiles that loop back to a processor. A
 * user's writer and reader need not even share a format. Queues outlive an upgrade, so whatever is written here has to
 * stay readable.
 *
 * <p>A {@code wait} FlowFile is a JSON array of objects. A value is plain JSON where its field's type says which Java
 * class it had. Any other is {@code {"mwjoin.type": TYPE, "value": VALUE}}, and a record of an unexpected schema also has
 * a {@code schema} member. A {@code window} FlowFile holds packed records, as {@code PackedTags} describes.
 */
@NullMarked
package io.mwjoin.stored;

import org.jspecify.annotations.NullMarked;
