package io.lagdrill.report;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.verdict.Check;
import io.lagdrill.analysis.verdict.Verdict;
import io.lagdrill.report.text.CheckText;
import io.lagdrill.report.text.TerminalText;
import io.lagdrill.report.text.VerdictText;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/**
 * Writes {@code junit.xml}, with a test case for the verdict and each check. Only a pass is green.
 */
final class JunitReport {
  /** One test case. Its outcome is the name of the XML element that holds its text. */
  private record TestCase(String name, String outcome, String result, String text) {}

  private static final String PASSED = "system-out";

  private JunitReport() {}

  static String of(Analysis analysis) {
    RunView view = analysis.view();
    List<TestCase> cases = new ArrayList<>();
    Verdict verdict = analysis.verdict();
    cases.add(
        new TestCase(
            "verdict", outcome(verdict, "error"), verdict.key(), VerdictText.reason(analysis)));
    for (Check check : analysis.checks()) {
      cases.add(
          new TestCase(
              CheckText.expected(check),
              outcome(check.result(), "skipped"),
              check.key(),
              CheckText.observed(check)));
    }
    List<String> outcomes = cases.stream().map(TestCase::outcome).toList();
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
      for (TestCase testCase : cases) {
        write(xml, name, testCase);
      }
      xml.writeCharacters("\n");
      xml.writeEndElement();
      xml.flush();
    } catch (XMLStreamException e) {
      throw new IllegalStateException(e);
    }
    return "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n" + text + "\n";
  }

  private static String outcome(Verdict result, String ifUndecided) {
    return switch (result) {
      case PASS -> PASSED;
      case FAIL -> "failure";
      case INCONCLUSIVE, ABORTED, INTERRUPTED -> ifUndecided;
    };
  }

  private static void write(XMLStreamWriter xml, String suite, TestCase testCase)
      throws XMLStreamException {
    String text = TerminalText.plain(testCase.text());
    xml.writeCharacters("\n  ");
    xml.writeStartElement("testcase");
    xml.writeAttribute("classname", suite);
    xml.writeAttribute("name", TerminalText.plain(testCase.name()));
    xml.writeStartElement(testCase.outcome());
    if (!testCase.outcome().equals(PASSED)) {
      xml.writeAttribute("message", testCase.result() + ": " + text);
    }
    xml.writeCharacters(text);
    xml.writeEndElement();
    xml.writeEndElement();
  }
}
