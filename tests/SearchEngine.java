// Real Lucene behind a line protocol, which search_engines.py speaks. Tabs separate a request's arguments.
// Each request gets one line: its results with tabs between, or "!" and the exception.
//   tokens TEXT                     the standard tokeniser's tokens, in lower case
//   index FOLDER CHAIN              index FOLDER/documents.txt, a document to a line
//   search QUERY                    "number score" for each hit of a query that is plain text
//   phrase QUERY FIELD SLOP         the same for a quoted phrase. The field `exact` has no synonyms, unlike `text`.
// CHAIN lists the token filters. The synonym filters read FOLDER/rules.txt, and are left out of the index.

import java.io.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import org.apache.lucene.analysis.*;
import org.apache.lucene.analysis.custom.CustomAnalyzer;
import org.apache.lucene.analysis.miscellaneous.PerFieldAnalyzerWrapper;
import org.apache.lucene.analysis.synonym.*;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.apache.lucene.document.*;
import org.apache.lucene.index.*;
import org.apache.lucene.search.*;
import org.apache.lucene.store.*;
import org.apache.lucene.util.QueryBuilder;

public class SearchEngine {
    static Analyzer standard;
    static IndexSearcher searcher;
    static QueryBuilder queries;

    static Analyzer analyser(Path folder, List<String> chain, boolean expands) throws Exception {
        var builder = CustomAnalyzer.builder(folder).withTokenizer("standard");
        for (String name : chain) {
            switch (name) {
                // The settings of Solr's stock field types, under which a rule is cut only at spaces.
                case "solr" -> {
                    if (expands) builder.addTokenFilter("synonymGraph", "synonyms", "rules.txt", "ignoreCase", "true");
                }
                case "listedStop" -> builder.addTokenFilter("stop", "words", "stop.txt");
                case "snowballPorter" -> builder.addTokenFilter(name, "language", "English");
                case "elastic" -> {}
                default -> builder.addTokenFilter(name);
            }
        }
        int place = chain.indexOf("elastic");
        if (place < 0 || !expands) return builder.build();
        return elastic(folder, analyser(folder, chain.subList(0, place), false), chain.subList(place + 1, chain.size()));
    }

    // Elasticsearch and OpenSearch pass each rule through the filters that come before the synonym filter.
    static Analyzer elastic(Path folder, Analyzer before, List<String> after) throws Exception {
        var rules = new SolrSynonymParser(true, true, before);
        rules.parse(Files.newBufferedReader(folder.resolve("rules.txt")));
        SynonymMap map = rules.build();
        var rest = ((CustomAnalyzer) analyser(folder, after, false)).getTokenFilterFactories();
        return new AnalyzerWrapper(Analyzer.GLOBAL_REUSE_STRATEGY) {
            protected Analyzer getWrappedAnalyzer(String field) {
                return before;
            }

            protected TokenStreamComponents wrapComponents(String field, TokenStreamComponents inner) {
                TokenStream stream = new SynonymGraphFilter(inner.getTokenStream(), map, false);
                for (var factory : rest) stream = factory.create(stream);
                return new TokenStreamComponents(inner.getSource(), stream);
            }
        };
    }

    static void index(Path folder, List<String> chain) throws Exception {
        Analyzer plain = analyser(folder, chain, false);
        Directory directory = new ByteBuffersDirectory();
        var config = new IndexWriterConfig(plain).setMergePolicy(NoMergePolicy.INSTANCE);
        try (var writer = new IndexWriter(directory, config)) {
            for (String line : Files.readAllLines(folder.resolve("documents.txt"))) {
                writer.addDocument(List.of(
                    new TextField("text", line, Field.Store.NO), new TextField("exact", line, Field.Store.NO)));
            }
        }
        searcher = new IndexSearcher(DirectoryReader.open(directory));
        queries = new QueryBuilder(new PerFieldAnalyzerWrapper(plain, Map.of("text", analyser(folder, chain, true))));
    }

    static List<String> answer(String[] request) throws Exception {
        var results = new ArrayList<String>();
        if (request[0].equals("tokens")) {
            try (TokenStream stream = standard.tokenStream("text", request[1])) {
                stream.reset();
                while (stream.incrementToken()) results.add(stream.getAttribute(CharTermAttribute.class).toString());
                stream.end();
            }
        } else if (request[0].equals("index")) {
            index(Path.of(request[1]), List.of(request[2].split(" ")));
        } else {
            Query query = request[0].equals("phrase")
                ? queries.createPhraseQuery(request[2], request[1], Integer.parseInt(request[3]))
                : queries.createBooleanQuery("text", request[1]);
            if (query == null) return results;
            for (ScoreDoc hit : searcher.search(query, 1000).scoreDocs) results.add(hit.doc + " " + hit.score);
        }
        return results;
    }

    public static void main(String[] arguments) throws Exception {
        standard = analyser(Path.of("."), List.of("lowercase"), false);
        var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        var output = new PrintStream(System.out, true, StandardCharsets.UTF_8);
        for (String line; (line = input.readLine()) != null;) {
            try {
                output.println(String.join("\t", answer(line.split("\t", -1))));
            } catch (Exception error) {
                output.println(("!" + error + " " + error.getCause()).replace('\n', ' '));
            }
        }
    }
}
