-- Returns the inside of a regular expression's brackets for white space, punctuation, symbols and the scripts
-- without spaces. \W would depend on the database's locale.
CREATE OR REPLACE FUNCTION wordstill.non_letters() RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN '\x01-/:-@\[-^`{-\xa9\xab-\xb4\xb6-\xb9\xbb-\xbf\xd7\xf7\u037e\u0387\u055a-\u055f\u0589\u05be\u05c0\u05c3'
       '\u05f3\u05f4\u060c\u061b\u061f\u066a-\u066d\u06d4\u0964\u0965\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff'
       '\u2000-\u200b\u200e-\u20cf\u2116\u2122\u2150-\u215f\u2190-\u2bff\u2e00-\u30ff\u31f0-\u9fff\uf900-\ufaff'
       '\ufe30-\ufe6f\uff00-\uffef\U0001f000-\U0003ffff';
