// Rank documents with real Lucene and a weighted synonyms file. engines.py runs this.
// Its argument is a folder with documents.tsv, queries.tsv, stop.txt and weighted.txt. It prints a line
// of query, document and score for each hit.

import java.nio.file.*;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.custom.CustomAnalyzer;
import org.apache.lucene.document.*;
import org.apache.lucene.index.*;
import org.apache.lucene.search.*;
import org.apache.lucene.store.*;
import org.apache.lucene.util.QueryBuilder;

public class LuceneSearch {
    static Analyzer analyser(Path folder, boolean expands) throws Exception {
        var builder = CustomAnalyzer.builder(folder).withTokenizer("standard").addTokenFilter("lowercase");
        if (expands) {
            builder.addTokenFilter("synonymGraph", "synonyms", "weighted.txt").addTokenFilter("delimitedBoost");
        }
        return builder.addTokenFilter("stop", "words", "stop.txt")
            .addTokenFilter("snowballPorter", "language", "English").build();
    }

    public static void main(String[] arguments) throws Exception {
        Path folder = Path.of(arguments[0]);
        Directory directory = new ByteBuffersDirectory();
        try (var writer = new IndexWriter(directory, new IndexWriterConfig(analyser(folder, false)))) {
            for (String line : Files.readAllLines(folder.resolve("documents.tsv"))) {
                String[] cells = line.split("\t", 2);
                var document = new Document();
                document.add(new StoredField("id", cells[0]));
                document.add(new TextField("text", cells[1], Field.Store.NO));
                writer.addDocument(document);
            }
        }
        var searcher = new IndexSearcher(DirectoryReader.open(directory));
        var builder = new QueryBuilder(analyser(folder, true));
        for (String line : Files.readAllLines(folder.resolve("queries.tsv"))) {
            String[] cells = line.split("\t", 2);
            Query query = builder.createBooleanQuery("text", cells[1]);
            if (query == null) continue;
            for (ScoreDoc hit : searcher.search(query, 1000).scoreDocs) {
                System.out.println(cells[0] + "\t" + searcher.doc(hit.doc).get("id") + "\t" + hit.score);
            }
        }
    }
}
