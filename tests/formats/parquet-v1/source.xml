<labels xmlns="http://mulan.sourceforge.net/labels"><label name="bug"><label name="crash"/></label></labels>
