"""Tags as people keep them, such as ``sport; politics`` or ``["sport", "politics"]``, to and from a label matrix."""
