find_library(SYNCSCOPE_PCAP pcap REQUIRED)
target_link_libraries(syncscope_recorder PRIVATE ${SYNCSCOPE_PCAP})
