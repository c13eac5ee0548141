package dev.dynaferry.source.file.workbook;

import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.base.Failure;
import dev.dynaferry.item.Numbers;
import dev.dynaferry.source.InputLimits;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.regex.Pattern;
import javax.xml.XMLConstants;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import javax.xml.stream.XMLStreamWriter;
import org.apache.commons.io.input.BoundedInputStream;
import org.dhatim.fastexcel.reader.CellRangeAddress;
import org.jspecify.annotations.Nullable;

/**
 * Copies one XML part of a workbook, within limits that the library does not have. Formulas are
 * left out, and their results kept: the library takes quadratic time over array formulas, and
 * cannot tell a formula's error from text. The XML's own layout is left out too, since the library
 * takes that for text.
 */
final class PartCopier {
  /**
   * Stands in for the result of a formula that has none. It is no number, so the cell is an error.
   */
  static final String NO_RESULT = "#NO_SAVED_RESULT";

  /** How the copy spells a formula's result of 0, which may be only a placeholder. */
  static final String ZERO_RESULT = "0E-0";

  /** What a part has that matters to the others, or that the library does not tell. */
  record Notes(
      Set<Finding> findings, List<CellRangeAddress> merged, Map<String, String> targetsById) {}

  /** A fact about a whole workbook. */
  enum Finding {
    SHARED_TEXT_CELL,
    /** That all formulas be calculated when the workbook is opened. */
    CALCULATION_REQUEST,
    NONZERO_RESULT
  }

  private static final String RELATIONSHIPS =
      "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
  private static final Pattern READ_PARTS =
      Pattern.compile("Types|Relationships|workbook|sst|\\w+[sS]heet");
  private static final Pattern CELL_ADDRESS = Pattern.compile("[A-Za-z]{1,3}\\d{1,7}");

  /** The elements that stay in memory, each at about so many bytes beside its text. */
  private static final Set<String> KEPT =
      Set.of("si", "xf", "numFmt", "sheet", "Relationship", "mergeCell");

  private static final Pattern CELL_RANGE = Pattern.compile(CELL_ADDRESS + ":" + CELL_ADDRESS);
  private static final Pattern INDENTED = Pattern.compile("(?s)\\n.*\\n[ \\t]+");
  private static final int BYTES_PER_KEPT = 56;
  private static final int MAX_DEPTH = 64;
  private static final Map<String, String> BOOLEANS = Map.of("true", "1", "false", "0");

  private final String file;
  private final LongConsumer kept;
  private final XMLStreamReader in;

  /** The bytes read since the row, shared text or other element that is being read began. */
  private long pieceBytes;

  private int depth;
  private int cellsOfRow;
  private boolean inRow;
  private boolean inSharedText;
  private boolean numericCell;
  private boolean formula;
  private boolean textCell;
  private boolean hasValue;
  private boolean keepsSpaces;

  /** Of the innermost element. */
  private final StringBuilder text = new StringBuilder();

  private final Notes notes =
      new Notes(EnumSet.noneOf(Finding.class), new ArrayList<>(), new HashMap<>());

  /** The type of the cell that has begun, which is held back until the cell shows a value. */
  private @Nullable String heldType;

  /**
   * Starts to read a part. {@code kept} hears of the bytes of memory that the library will need for
   * it.
   */
  PartCopier(String file, InputStream part, LongConsumer kept)
      throws IOException, XMLStreamException {
    this.file = file;
    this.kept = kept;
    XMLInputFactory factory = XMLInputFactory.newFactory();
    factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
    factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
    in =
        factory.createXMLStreamReader(
            BoundedInputStream.builder().setInputStream(part).setAfterRead(this::countPiece).get());
  }

  private void countPiece(int bytes) {
    pieceBytes += bytes;
    check(pieceBytes <= InputLimits.MAX_RECORD_BYTES, "a row or a text in it is longer than 8 MB");
  }

  /** Moves to the root element, and gives its name if the library reads such a part. */
  Optional<String> root() throws XMLStreamException {
    while (in.next() != XMLStreamConstants.START_ELEMENT) {
      check(
          in.getEventType() != XMLStreamConstants.DTD,
          "it declares XML entities, which no spreadsheet does");
    }
    return Optional.of(in.getLocalName()).filter(name -> READ_PARTS.matcher(name).matches());
  }

  /** Copies the root element, and leaves the stream open. */
  Notes copyTo(OutputStream copy) throws XMLStreamException {
    XMLStreamWriter out = XMLOutputFactory.newFactory().createXMLStreamWriter(copy, "UTF-8");
    start(out);
    while (depth > 0) {
      switch (in.next()) {
        case XMLStreamConstants.START_ELEMENT -> start(out);
        case XMLStreamConstants.END_ELEMENT -> end(out);
        case XMLStreamConstants.CHARACTERS, XMLStreamConstants.CDATA, XMLStreamConstants.SPACE ->
            text.append(inRow || inSharedText ? in.getText() : "");
        default -> {}
      }
    }
    out.flush();
    return notes;
  }

  private void start(XMLStreamWriter out) throws XMLStreamException {
    String name = in.getLocalName();
    pieceBytes = inRow || inSharedText ? pieceBytes : 0;
    text.setLength(0);
    switch (name) {
      case "f", "rPh" -> { // A formula, or the pronunciation of a text.
        formula |= name.equals("f");
        skipElement();
        return;
      }
      case "row" -> inRow = true;
      case "si" -> inSharedText = true;
      case "c" -> startCell();
      case "t", "v" ->
          keepsSpaces = "preserve".equals(in.getAttributeValue(XMLConstants.XML_NS_URI, "space"));
      case "mergeCell" -> {
        if (CELL_RANGE.matcher(attribute("ref")).matches()) {
          notes.merged.add(CellRangeAddress.valueOf(attribute("ref").toUpperCase(Locale.ROOT)));
        }
      }
      case "Relationship" -> notes.targetsById.put(attribute("Id"), attribute("Target"));
      case "calcPr" -> {
        if (Set.of("1", "true").contains(attribute("fullCalcOnLoad"))) {
          notes.findings.add(Finding.CALCULATION_REQUEST);
        }
      }
      default -> {}
    }
    if (heldType != null && !name.equals("c")) {
      // The library does not know the cells of ISO 8601 text in Strict Open XML.
      out.writeAttribute("t", heldType.equals("d") ? "str" : heldType);
      heldType = null;
    }
    descend();
    out.writeStartElement(name);
    long bytes = BYTES_PER_KEPT;
    for (int i = 0; i < in.getAttributeCount(); i++) {
      bytes += 2L * in.getAttributeValue(i).length();
      copyAttribute(name, i, out);
    }
    if (KEPT.contains(name)) {
      kept.accept(bytes);
    }
  }

  /** Empty if the element lacks it. */
  private String attribute(String name) {
    return requireNonNullElse(in.getAttributeValue(null, name), "").strip();
  }

  private void startCell() {
    String address = attribute("r");
    String type = attribute("t");
    check(
        ++cellsOfRow <= InputLimits.MAX_CELLS
            && (address.isEmpty() || CELL_ADDRESS.matcher(address).matches()),
        "a row has more cells than a sheet can");
    if (type.equals("s")) {
      notes.findings.add(Finding.SHARED_TEXT_CELL);
    }
    heldType = type.isEmpty() ? null : type;
    numericCell = type.isEmpty() || type.equals("n");
    textCell = type.equals("str");
    formula = false;
    hasValue = false;
  }

  /**
   * The library fails on an empty attribute of a cell or row, and on Strict Open XML's namespace.
   */
  private void copyAttribute(String element, int index, XMLStreamWriter out)
      throws XMLStreamException {
    String name = in.getAttributeLocalName(index);
    String value = in.getAttributeValue(index);
    if (requireNonNullElse(in.getAttributeNamespace(index), "").isEmpty()) {
      if (!(element.equals("c") && name.equals("t")) && !(inRow && value.isBlank())) {
        out.writeAttribute(name, value);
      }
    } else if (element.equals("sheet") && name.equals("id")) {
      out.writeNamespace("r", RELATIONSHIPS);
      out.writeAttribute("r", RELATIONSHIPS, name, value);
    }
  }

  /** The text of the element that ends, unless that only stands indented on a line of its own. */
  private String ownText() {
    return !keepsSpaces && INDENTED.matcher(text).matches()
        ? text.toString().strip()
        : text.toString();
  }

  private void endText(XMLStreamWriter out) throws XMLStreamException {
    String own = ownText();
    if (inSharedText) {
      kept.accept((own.chars().allMatch(c -> c <= 0xff) ? 1L : 2L) * own.length());
    }
    noteResult(own);
    out.writeCharacters(own);
  }

  private void endValue(XMLStreamWriter out) throws XMLStreamException {
    String value = textCell ? ownText() : text.toString().strip();
    check(
        !numericCell || value.length() <= Numbers.MAX_TEXT_LENGTH,
        "a number in it has more than 1000 characters");
    if (formula && numericCell && value.equals("0")) {
      hasValue = true;
      out.writeCharacters(ZERO_RESULT);
    } else {
      noteResult(value);
      out.writeCharacters(numericCell || textCell ? value : BOOLEANS.getOrDefault(value, value));
    }
  }

  private void noteResult(String value) {
    if (formula && !value.isBlank()) {
      hasValue = true;
      notes.findings.add(Finding.NONZERO_RESULT);
    }
  }

  private void end(XMLStreamWriter out) throws XMLStreamException {
    switch (in.getLocalName()) {
      case "t" -> endText(out);
      case "v" -> endValue(out);
      case "c" -> endCell(out);
      case "row" -> {
        inRow = false;
        cellsOfRow = 0;
      }
      case "si" -> inSharedText = false;
      default -> {}
    }
    out.writeEndElement();
    text.setLength(0);
    depth--;
  }

  /** An empty value is a result only of a formula that gives text. */
  private void endCell(XMLStreamWriter out) throws XMLStreamException {
    if (formula && !hasValue && (numericCell || heldType != null)) {
      out.writeStartElement("v");
      out.writeCharacters(NO_RESULT);
      out.writeEndElement();
    } else if ("e".equals(heldType)) {
      out.writeAttribute("t", heldType);
    }
    numericCell = false;
    formula = false;
    heldType = null;
  }

  private void skipElement() throws XMLStreamException {
    int outside = depth;
    descend();
    while (depth > outside) {
      in.next();
      if (in.isStartElement()) {
        descend();
      } else if (in.isEndElement()) {
        depth--;
      }
    }
  }

  private void descend() {
    check(++depth <= MAX_DEPTH, "its XML is nested too deeply");
  }

  private void check(boolean holds, String otherwise) {
    if (!holds) {
      throw Failure.badSetup("Cannot read " + file + ": " + otherwise);
    }
  }
}
