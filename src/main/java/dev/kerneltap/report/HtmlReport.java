package dev.kerneltap.report;

import com.samskivert.mustache.Mustache.Lambda;
import dev.kerneltap.internals.io.Template;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.LongFunction;
import org.apache.commons.codec.digest.DigestUtils;

/** A report as one page that needs no other file. Its policy lets it fetch nothing and run only its own script. */
public final class HtmlReport {
    private HtmlReport() {}

    public static String of(Report report) {
        String script = Template.resource(HtmlReport.class, "report.js");
        List<Loss> losses = Loss.all(report.totals());
        Map<String, Object> page = new HashMap<>();
        page.put("report", report);
        page.put("losses", losses);
        page.put(
                "any",
                Map.of(
                        "problems", report.problems().size(),
                        "flags", report.flags().size(),
                        "losses", losses.size(),
                        "definitions", report.definitions().size(),
                        "unused", report.unused().size()));
        page.put("style", Template.resource(HtmlReport.class, "report.css"));
        page.put("script", script);
        String hash = Base64.getEncoder().encodeToString(DigestUtils.sha256(script));
        page.put("policy", "default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-" + hash + "'");
        page.put("number", ofNumber(Words::number));
        page.put("callCount", ofNumber(calls -> Words.count(calls, "call")));
        page.put("share", ofNumber(report::percent));
        page.put("lower", (Lambda) (text, out) -> out.write(text.execute().toLowerCase(Locale.ROOT)));
        return Template.fill(HtmlReport.class, "report", page);
    }

    private static Lambda ofNumber(LongFunction<String> shown) {
        return (digits, out) -> out.write(shown.apply(Long.parseLong(digits.execute())));
    }
}
