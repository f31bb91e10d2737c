"""What users say of their archive: labels, taught concepts and lists."""
