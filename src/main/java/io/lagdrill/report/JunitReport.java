package io.lagdrill.report;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.verdict.Check;
import io.lagdrill.analysis.verdict.Verdict;
import io.lagdrill.report.text.TerminalText;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/** {@code junit.xml}: the verdict and each check as a test case. Only a pass is green. */
final class JunitReport {
  private JunitReport() {}

  static String of(Analysis analysis) {
    RunView view = analysis.view();
    List<Check> cases = new ArrayList<>(analysis.checks());
    cases.add(0, new Check("verdict", null, analysis.reason(), analysis.verdict(), false));
    List<String> outcomes = new ArrayList<>();
    for (Check check : cases) {
      outcomes.add(
          switch (check.result()) {
            case PASS -> "system-out";
            case FAIL -> "failure";
            case INCONCLUSIVE, ABORTED, INTERRUPTED -> outcomes.isEmpty() ? "error" : "skipped";
          });
    }
    StringWriter text = new StringWriter();
    try {
      XMLStreamWriter xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(text);
      String name = TerminalText.plain("lagdrill." + view.drill().name());
      xml.writeStartElement("testsuite");
      xml.writeAttribute("name", name);
      xml.writeAttribute("tests", Integer.toString(cases.size()));
      xml.writeAttribute("failures", Integer.toString(Collections.frequency(outcomes, "failure")));
      xml.writeAttribute("errors", Integer.toString(Collections.frequency(outcomes, "error")));
      xml.writeAttribute("skipped", Integer.toString(Collections.frequency(outcomes, "skipped")));
      xml.writeAttribute("time", Long.toString(Math.round(view.elapsed())));
      for (int i = 0; i < cases.size(); i++) {
        testCase(xml, name, cases.get(i), outcomes.get(i));
      }
      xml.writeCharacters("\n");
      xml.writeEndElement();
      xml.flush();
    } catch (XMLStreamException e) {
      throw new IllegalStateException(e);
    }
    return "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n" + text + "\n";
  }

  private static void testCase(XMLStreamWriter xml, String suite, Check check, String outcome)
      throws XMLStreamException {
    xml.writeCharacters("\n  ");
    xml.writeStartElement("testcase");
    xml.writeAttribute("classname", suite);
    xml.writeAttribute("name", TerminalText.plain(check.expect()));
    xml.writeStartElement(outcome);
    if (check.result() != Verdict.PASS) {
      xml.writeAttribute("message", check.key() + ": " + TerminalText.plain(check.seen()));
    }
    xml.writeCharacters(TerminalText.plain(check.seen()));
    xml.writeEndElement();
    xml.writeEndElement();
  }
}
