package dev.kerneltap.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.List;
import java.util.Objects;

/** A report as one page that needs no other file. Its policy lets it fetch nothing and run only its own script. */
public final class HtmlReport {
    private final Report report;
    private final Html html = new Html();

    private HtmlReport(Report report) {
        this.report = report;
    }

    public static String of(Report report) {
        return new HtmlReport(report).page();
    }

    private String page() {
        String script = resource("report.js");
        html.add("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n")
                .add("<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n")
                .add(
                        "<meta http-equiv=\"Content-Security-Policy\" content=\"{}\">\n",
                        "default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-" + sha256(script) + "'")
                .add("<title>kerneltap report</title>\n<style>\n" + resource("report.css") + "</style>\n")
                .add("<h1>kerneltap report</h1>\n<p class=\"headline\">{}</p>\n", report.headline());
        problems();
        flags();
        losses();
        definitions();
        if (!report.unused().isEmpty()) {
            html.add("<h2>Definitions that no call used</h2>\n<ul class=\"unused\">\n");
            report.unused().forEach(name -> html.add("<li><code>{}</code></li>\n", name));
            html.add("</ul>\n");
        }
        return html.add("<script>" + script + "</script>\n</html>\n").toString();
    }

    private void problems() {
        table("APIs that did not match in full", report.problems(), "API", "Outcome", "#Calls", "Cause and fix");
        for (Problem problem : report.problems()) {
            html.add("<tr><td><code>{}</code></td>", problem.api());
            html.add(
                    "<td><span class=\"tag {}\">{}</span></td>",
                    Words.symbol(problem.outcome()),
                    problem.outcomeText());
            number(problem.calls(), Words.number(problem.calls()));
            html.add("<td>");
            for (Problem.Cause cause : problem.causes()) {
                String definition = cause.reason().definition();
                explain(
                        cause.explanation(),
                        (definition == null ? "" : definition + ", ") + Words.count(cause.calls(), "call"));
            }
            html.add("</td></tr>\n");
        }
        endTable(report.problems());
    }

    private void flags() {
        table("Definitions to check", report.flags(), "Definition", "#Calls", "Cause and fix");
        for (Flag flag : report.flags()) {
            html.add("<tr><td><code>{}</code></td>", flag.definition());
            number(flag.calls(), Words.number(flag.calls()));
            html.add("<td>");
            explain(flag.explanation(), "");
            html.add("</td></tr>\n");
        }
        endTable(report.flags());
    }

    private void losses() {
        List<Loss> losses = Loss.all(report.totals());
        table("Input that is in no table", losses, "What", "#Count", "Why");
        for (Loss loss : losses) {
            html.add("<tr><td>{}</td>", loss.what());
            number(loss.count(), Words.number(loss.count()));
            html.add("<td>{}</td></tr>\n", loss.explanation());
        }
        endTable(losses);
    }

    private void definitions() {
        table(
                "Definitions",
                report.definitions(),
                "Definition and most frequent shapes",
                "#Calls",
                "#Share",
                "#Workloads",
                "Axes, weighted by calls");
        for (Usage usage : report.definitions()) {
            html.add("<tr><td><code>{}</code>", usage.name());
            if (usage.lenient() > 0) {
                html.add(" <span class=\"tag lenient\">{} lenient</span>", Words.number(usage.lenient()));
            }
            html.add("<ol class=\"shapes\">");
            for (Usage.Shape shape : usage.shapes()) {
                html.add("<li><span>{} &times;</span> {}</li>", Words.number(shape.calls()), shape.text());
            }
            html.add("</ol></td>");
            number(usage.calls(), Words.number(usage.calls()));
            number(usage.calls(), report.percent(usage.calls()));
            number(usage.workloads(), Words.number(usage.workloads()));
            html.add("<td><div class=\"axes\">");
            usage.axes().forEach(this::histogram);
            html.add("</div></td></tr>\n");
        }
        endTable(report.definitions());
    }

    private void histogram(AxisSpread axis) {
        long tallest = axis.histogram().stream()
                .mapToLong(AxisSpread.Bucket::calls)
                .max()
                .orElse(1);
        html.add("<figure><figcaption>{}</figcaption>", axis.name());
        html.add(
                "<div class=\"bars\" role=\"img\" aria-label=\"{} is {}, with median {}\">",
                axis.name(),
                axis.range(),
                axis.median());
        for (AxisSpread.Bucket bucket : axis.histogram()) {
            long height = (long) Math.ceil(100.0 * bucket.calls() / Math.max(tallest, 1));
            html.add(
                    "<div title=\"{}: {}\"><i style=\"height:{}%\"></i></div>",
                    bucket.label(), Words.count(bucket.calls(), "call"), height);
        }
        html.add("</div><div class=\"ends\"><span>{}</span>", axis.min());
        if (axis.max() != axis.min()) {
            html.add("<span>{}</span>", axis.max());
        }
        html.add("</div></figure>");
    }

    private void explain(Explanation explanation, String source) {
        html.add(
                "<p>{} <small>{}</small><span class=\"fix\">Fix: {}</span></p>",
                explanation.cause(),
                source,
                explanation.fix());
    }

    private void number(long sortKey, String shown) {
        html.add("<td class=\"number\" data-value=\"{}\">{}</td>", sortKey, shown);
    }

    /** Opens a table, unless it has no rows. A column whose title starts with {@code #} holds numbers. */
    private void table(String title, List<?> rows, String... columns) {
        if (rows.isEmpty()) {
            return;
        }
        html.add("<h2>{}</h2>\n<table>\n<thead><tr>", title);
        for (String column : columns) {
            boolean numeric = column.startsWith("#");
            html.add(
                    "<th scope=\"col\" class=\"{}\"><button type=\"button\">{}</button></th>",
                    numeric ? "number" : "text",
                    column.substring(numeric ? 1 : 0));
        }
        html.add("</tr></thead>\n<tbody>\n");
    }

    private void endTable(List<?> rows) {
        html.add(rows.isEmpty() ? "" : "</tbody>\n</table>\n");
    }

    /** With Unix line ends, because a browser hashes a script only after it has normalised them. */
    private static String resource(String name) {
        try (InputStream in = HtmlReport.class.getResourceAsStream(name)) {
            return new String(Objects.requireNonNull(in, name).readAllBytes(), UTF_8).replace("\r\n", "\n");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String sha256(String text) {
        try {
            return Base64.getEncoder()
                    .encodeToString(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has SHA-256", e);
        }
    }
}
