package dev.dynaferry.source.file.json;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonParser;
import dev.dynaferry.item.Change;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Operation;
import dev.dynaferry.item.PlainJson;
import dev.dynaferry.item.PlanLine;
import dev.dynaferry.item.Type;
import dev.dynaferry.item.TypedJson;
import dev.dynaferry.item.Value;
import dev.dynaferry.source.ControlFields;
import dev.dynaferry.source.ReadOptions;
import dev.dynaferry.source.file.common.Conversions;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides what a JSON object means: a bare record, plain or typed, or one of the wrappers. */
public final class ChangeDecoder {
  private static final Set<String> TYPE_NAMES =
      Stream.of(Type.values()).map(Type::name).collect(Collectors.toSet());
  private static final Set<String> BESIDE_ITEM =
      Set.of(Change.ITEM_FIELD, "ConsumedCapacity", "ResponseMetadata");
  private static final String METADATA = "Metadata";
  private static final Set<String> IMAGE_FIELDS =
      Set.of(METADATA, PlanLine.KEYS, PlanLine.NEW_IMAGE, PlanLine.OLD_IMAGE, PlanLine.GUARD);

  private final ReadOptions options;
  private final List<String> identifying;
  private final Map<String, Type> plainTypes = new HashMap<>();

  public ChangeDecoder(ReadOptions options) {
    this.options = options;
    identifying =
        options.identifyingInputNames().stream()
            .filter(name -> !ControlFields.isOne(name))
            .toList();
    Set<String> names = new HashSet<>(options.knownTypes().keySet());
    names.addAll(options.key().names());
    for (String name : options.settings().columns().keySet()) {
      names.add(name);
      names.add(options.transform().renamed(name));
    }
    for (String name : names) {
      Type declared = options.declaredType(name);
      // Plain JSON has no other way to spell binary than as base64 text.
      if (declared != null || options.tableType(name) == Type.B) {
        plainTypes.put(name, requireNonNullElse(declared, Type.B));
      }
    }
  }

  /** As {@link PlainJson#read}, but a number that is declared to be text keeps its spelling. */
  Value read(JsonParser parser) throws IOException {
    return parser.isExpectedStartObjectToken() && plainTypes.containsValue(Type.S)
        ? PlainJson.readObject(
            parser, name -> plainTypes.get(options.transform().renamed(name)) == Type.S)
        : PlainJson.read(parser);
  }

  /** Interprets a value, which it may change. In table data, no attribute is a control field. */
  public Change decode(Value value, boolean tableData) {
    SortedMap<String, Value> fields = object(value, "a record");
    Change unwrapped = hasKeyValue(fields) ? null : unwrap(fields);
    if (unwrapped != null) {
      return unwrapped;
    }
    if (tableData) {
      return Change.of(null, item(fields));
    }
    SortedMap<String, Value> renamed = options.transform().renamed(fields);
    ControlFields control = ControlFields.takeFrom(renamed);
    return control.change(renamedItem(renamed), options);
  }

  /** A wrapper has no key beside it, so an attribute or key that is named Item is never one. */
  private boolean hasKeyValue(SortedMap<String, Value> fields) {
    for (String name : identifying) {
      Value value = fields.get(name);
      if (value != null && (!(value instanceof Value.MapOf) || isTypedScalar(value))) {
        return true;
      }
    }
    return false;
  }

  private @Nullable Change unwrap(SortedMap<String, Value> fields) {
    if (fields.get(Change.ITEM_FIELD) instanceof Value.MapOf item
        && (fields.size() == 1
            || fields.keySet().stream()
                .allMatch(name -> BESIDE_ITEM.contains(name) || ControlFields.isOne(name)))) {
      return ControlFields.takeFrom(fields).change(item(item.entries()), options);
    }
    if (fields.size() == 1 && fields.get("PutRequest") instanceof Value.MapOf request) {
      return Change.of(null, item(object(request.entries().get("Item"), "a PutRequest's Item")));
    }
    if (fields.size() == 1 && fields.get("DeleteRequest") instanceof Value.MapOf request) {
      return Change.of(
          Operation.DELETE, item(object(request.entries().get("Key"), "a DeleteRequest's Key")));
    }
    if (fields.get(PlanLine.KEYS) instanceof Value.MapOf keys
        && IMAGE_FIELDS.containsAll(fields.keySet())) {
      Item key = item(keys.entries());
      Item after = image(fields, PlanLine.NEW_IMAGE);
      if (!fields.containsKey(METADATA)) {
        return Change.ofLine(
            new PlanLine(key, image(fields, PlanLine.OLD_IMAGE), after, guard(fields)));
      }
      return after == null ? Change.of(Operation.DELETE, key) : Change.of(Operation.PUT, after);
    }
    return null;
  }

  private @Nullable Item image(SortedMap<String, Value> fields, String name) {
    Value image = fields.get(name);
    return image == null ? null : item(object(image, name));
  }

  private static List<String> guard(SortedMap<String, Value> fields) {
    if (fields.getOrDefault(PlanLine.GUARD, new Value.ListOf(List.of()))
            instanceof Value.ListOf names
        && names.elements().stream().allMatch(name -> name instanceof Value.Text)) {
      return names.elements().stream().map(PlainJson::display).toList();
    }
    throw new InvalidRecord("its Guard must be a list of attribute names");
  }

  private Item item(SortedMap<String, Value> fields) {
    return renamedItem(options.transform().renamed(fields));
  }

  private Item renamedItem(SortedMap<String, Value> fields) {
    SortedMap<String, Value> kept = options.transform().kept(fields);
    if (isTyped(kept)) {
      return Item.wrap(TypedJson.decodeAttributes(kept));
    }
    plainTypes.forEach(
        (name, type) -> {
          try {
            kept.computeIfPresent(name, (unused, value) -> converted(name, value, type));
          } catch (InvalidRecord e) {
            throw e.in(name);
          }
        });
    return Item.wrap(kept);
  }

  private @Nullable Value converted(String name, Value value, Type type) {
    boolean leftAsItIs = options.declaredType(name) == null && !(value instanceof Value.Text);
    return leftAsItIs ? value : Conversions.fromJson(value, type);
  }

  private boolean isTyped(SortedMap<String, Value> fields) {
    Value partitionKey = fields.get(options.key().partitionKey().name());
    if (partitionKey != null) {
      return partitionKey instanceof Value.MapOf;
    }
    return options.matchColumns().stream().anyMatch(name -> isTypedScalar(fields.get(name)))
        || fields.values().stream().allMatch(value -> typedContent(value) != null);
  }

  private static boolean isTypedScalar(@Nullable Value value) {
    Value content = typedContent(value);
    return content != null && !(content instanceof Value.MapOf);
  }

  private static @Nullable Value typedContent(@Nullable Value value) {
    if (value instanceof Value.MapOf map && map.entries().size() == 1) {
      String type = map.entries().firstKey();
      return TYPE_NAMES.contains(type) ? map.entries().get(type) : null;
    }
    return null;
  }

  private static SortedMap<String, Value> object(@Nullable Value value, String role) {
    if (value instanceof Value.MapOf map) {
      return map.entries();
    }
    throw new InvalidRecord(
        "%s must be a JSON object, but it is %s",
        role, value == null ? "missing" : InvalidRecord.quote(PlainJson.text(value)));
  }
}
